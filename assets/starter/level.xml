<?xml version="1.0"?>
<!-- Run `shadewright view level.xml`, then edit this file or any other here and save: the window follows.
     data/material.xml gives the surfaces their look. -->
<level version="2">
  <sun direction="-0.7 0.55 0.5" color="#ffeccf" intensity="1.25"/>
  <sky clouds="0.4" intensity="1.25"/>
  <fog start="60" end="400"/>

  <camera eye="8 7.5 30" target="0 2.2 0" fov="42"/>
  <viewpoint name="fire" caption="The flipbook [fire] of data/animations.ini" eye="-1 3 11" target="-3 2.2 4"/>

  <model file="models/cottage.obj" position="1 1 -1" rotation="-12"/>
  <model file="models/campfire.obj" position="-4 1 4.5" scale="0.7"/>
  <light position="-4 1.9 4.5" color="#ff8a30" intensity="2" range="5"/>
  <model file="models/rowboat.obj" position="9.5 0 13" rotation="115" floating="true"/>

  <model file="models/crate.obj">
    <instance position="4.6 1 2.6" rotation="10"/>
    <instance position="5.7 1 3.1" rotation="-25" scale="0.7"/>
  </model>

  <!-- Change the seed for another wood. -->
  <model file="models/oak.obj">
    <scatter on="islet" materials="turf" count="5" seed="3" scale="0.85 1.3" spacing="4" offset="-0.1">
      <clear center="1 -1" radius="5.5"/>
      <clear min="-12 0" max="12 12"/>
    </scatter>
  </model>
  <model file="models/flowers.obj">
    <scatter on="islet" materials="turf" count="90" seed="1" scale="0.9 1.5"/>
  </model>

  <model file="models/islet.obj"/>
  <model file="models/sea.obj"/>
</level>
