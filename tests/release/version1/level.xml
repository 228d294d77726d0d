<?xml version="1.0"?>
<level version="1" lod_fade="0">
  <sun direction="-0.5 0.7 0.6" color="#fff0d8" intensity="1.2"/>
  <sky zenith="#4070c0" clouds="0.3"/>
  <fog start="10" end="60"/>
  <light position="2 1 2" color="#ff8030" intensity="2" range="5"/>
  <camera eye="0 3 7" target="0 0.6 0" fov="50"/>
  <viewpoint name="above" eye="0 12 1" target="0 0 0" caption="From above"/>
  <model file="models/yard.obj"/>
  <model file="models/post.obj">
    <instance position="-3 0 1" rotation="30"/>
    <instance position="3 0 -5" scale="1 2 1"/>
    <scatter on="yard" count="6" seed="4" materials="grass" spacing="1" scale="0.3 0.5"/>
  </model>
</level>
