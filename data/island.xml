<?xml version="1.0"?>
<!-- The showcase. tools/make_assets.py writes this file; material.xml, beside it, gives the look. -->
<level version="1">
  <!-- An afternoon sun, and haze that starts beyond the village. -->
  <sun direction="-0.74 0.5 0.46" color="#ffeccf" intensity="1.35"/>
  <sky zenith="#3f86dc" horizon="#cfe6f2" clouds="0.42" intensity="1.05"/>
  <fog start="55" end="620"/>

  <!-- Where the view starts, and where the number keys lead. -->
  <camera eye="9 12.5 63" target="3 10 0" fov="44"/>
  <viewpoint name="harbour" eye="9 12.5 63" target="3 10 0" fov="44"
    caption="The island village. Keys 1 to 9 fly between its viewpoints"/>
  <viewpoint name="jetty" eye="8.5 3.2 42" target="-4 3.6 22" fov="48"
    caption="Waves, foam and floating boats: ocean.vs and ocean.fs"/>
  <viewpoint name="square" eye="-4.6 4.4 13.5" target="-8 5.2 -6" fov="55"
    caption="Lanterns, and houses with three levels of detail"/>
  <viewpoint name="campfire" eye="-16.5 2.14 21" target="-23 3.87 14" fov="52"
    caption="A flipbook from animations.ini, and a point light"/>
  <viewpoint name="waterfall" eye="15.5 6.5 -8" target="13.5 10.5 -34" fov="58"
    caption="Scrolling and animated water, and leaves in the wind"/>
  <viewpoint name="yard" eye="26.1 4.82 16.4" target="28.7 3.62 6" fov="48"
    caption="The player and crates cast shadows and receive none; the lawn does the opposite"/>
  <viewpoint name="samplers" eye="-57.6 6.81 36.6" target="-57.6 6.21 30" fov="48"
    caption="Each kind of sampler"/>
  <viewpoint name="flags" eye="-47 8.81 37.4" target="-47 5.91 29.8" fov="40"
    caption="LIT, TEXTURED, SHADOWED and CASTS_SHADOW are independent"/>
  <viewpoint name="forest" eye="92 52 70" target="0 12 -30" fov="42"
    caption="Thousands of trees, scattered from seeds"/>

  <!-- The terrain is four models, so that each kind of plant can be scattered on its own. -->
  <model file="assets/models/ground.obj"/>
  <model file="assets/models/meadow.obj"/>
  <model file="assets/models/woods.obj"/>
  <model file="assets/models/pinewood.obj"/>

  <!-- The water. A floating model rests on it. -->
  <model file="assets/models/sea.obj"/>
  <model file="assets/models/stream.obj"/>
  <model file="assets/models/isles.obj"/>
  <model file="assets/models/sailboat.obj" floating="true">
    <instance position="0.9 0 31" rotation="-24"/>
  </model>
  <model file="assets/models/rowboat.obj" floating="true">
    <instance position="-6 0 26" rotation="8"/>
    <instance position="22.5 0 31" rotation="60"/>
  </model>
  <model file="assets/models/gull.obj">
    <instance position="12 17 22"/>
    <instance position="15 19 20"/>
    <instance position="9 20 18"/>
    <instance position="36 24 28"/>
    <instance position="-22 19 20"/>
    <instance position="-25 21 17"/>
  </model>

  <!-- The village. Each house finds its _lod1 and _lod2 files by itself. -->
  <model file="assets/models/inn.obj" radii="radii.dat">
    <instance position="-8 2.73 -10" rotation="4"/>
  </model>
  <model file="assets/models/townhouse.obj" radii="radii.dat">
    <instance position="-18.5 2.07 -4" rotation="40"/>
    <instance position="1 4.86 -19" rotation="-12"/>
    <instance position="40 3.84 -8" rotation="-30"/>
  </model>
  <model file="assets/models/bakery.obj" radii="radii.dat">
    <instance position="3 1.95 -4.5" rotation="-28"/>
    <instance position="-25 4.55 -16" rotation="24"/>
  </model>
  <model file="assets/models/cottage.obj" radii="radii.dat">
    <instance position="-19.5 2.01 7.5" rotation="24"/>
    <instance position="-35 5.47 -11" rotation="30"/>
    <instance position="27.5 4.45 -16" rotation="-18"/>
    <instance position="43 3.09 9" rotation="-42"/>
  </model>
  <model file="assets/models/boathouse.obj" radii="radii.dat">
    <instance position="6.5 1.9 8.5" rotation="-14"/>
    <instance position="-30 3.14 1" rotation="38"/>
  </model>
  <model file="assets/models/chapel.obj" radii="radii.dat">
    <instance position="-13 5.83 -25" rotation="8"/>
  </model>
  <model file="assets/models/smoke.obj">
    <instance position="-5.43 12.34 -11.05"/>
    <instance position="3.11 10.9 -6.21"/>
    <instance position="-26.28 13.5 -17.14"/>
    <instance position="29.42 10.97 -16.08"/>
    <instance position="40.17 12.79 -9.7"/>
    <instance position="44.79 9.61 9.71"/>
  </model>
  <model file="assets/models/glasshouse.obj" position="28.5 2.28 -3.5" rotation="-12"/>
  <model file="assets/models/lighthouse.obj" position="44 7.91 35" rotation="-70"/>
  <model file="assets/models/fountain.obj" position="-7 1.91 1.5" rotation="0"/>
  <model file="assets/models/windmill.obj" position="-48 9 -2" rotation="22"/>
  <model file="assets/models/sails.obj" position="-46.99 17.2 0.5" rotation="22"/>
  <model file="assets/models/bridge.obj" position="15 0 3"/>
  <model file="assets/models/jetty.obj"/>
  <model file="assets/models/dressing.obj"/>

  <!-- Lanterns and the fire. -->
  <model file="assets/models/lantern.obj">
    <instance position="-5.2 1.9 10.5"/>
    <instance position="-12.6 1.92 5.4"/>
    <instance position="-0.6 1.9 4.6"/>
    <instance position="-13.4 2.14 -4.6"/>
    <instance position="-2.6 2.45 -5.6"/>
    <instance position="9.6 1.9 5"/>
    <instance position="20.4 1.99 1"/>
    <instance position="-27 2.32 9.4"/>
    <instance position="39.6 6.19 21"/>
    <instance position="-3.85 1.45 23.5"/>
    <instance position="-3.85 1.45 33.3"/>
  </model>
  <light position="-5.2 4.45 10.5" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-12.6 4.47 5.4" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-0.6 4.45 4.6" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-13.4 4.69 -4.6" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-2.6 5 -5.6" color="#ffb860" intensity="3" range="4.5"/>
  <light position="9.6 4.45 5" color="#ffb860" intensity="3" range="4.5"/>
  <light position="20.4 4.54 1" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-27 4.87 9.4" color="#ffb860" intensity="3" range="4.5"/>
  <light position="39.6 8.74 21" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-3.85 4 23.5" color="#ffb860" intensity="3" range="4.5"/>
  <light position="-3.85 4 33.3" color="#ffb860" intensity="3" range="4.5"/>
  <model file="assets/models/campfire.obj" position="-21 1.27 17"/>
  <light position="-21 2.37 17" color="#ff8a30" intensity="3" range="5"/>

  <!-- The yard and the gallery. -->
  <model file="assets/models/yard.obj" position="28.5 2.12 9" rotation="0"/>
  <model file="assets/models/player.obj" position="28.5 2.18 9.8" rotation="-22" scale="1.15"/>
  <model file="assets/models/crate.obj">
    <instance position="25.5 2.18 7.4" rotation="12" scale="1.2"/>
    <instance position="26.8 2.18 7.1" rotation="-8" scale="1.1"/>
    <instance position="26 3.38 7.3" rotation="35" scale="0.95"/>
    <instance position="31.1 2.18 8.4" rotation="28" scale="1.25"/>
    <instance position="32 2.18 9.9" rotation="-14" scale="0.8"/>
    <instance position="-2.45 1.45 31.6" rotation="15" scale="0.8"/>
  </model>
  <model file="assets/models/gallery.obj" position="-53 4.61 30" rotation="0"/>

  <!-- Plants: a few placed one by one, and thousands scattered. -->
  <model file="assets/models/fir.obj" radii="radii.dat">
    <instance position="5 5.9 -29" rotation="305" scale="1.3"/>
    <instance position="23.5 6.05 -27" rotation="353.5" scale="1.4"/>
    <instance position="51 5.98 22" rotation="231" scale="1.1"/>
    <instance position="53 7.4 27" rotation="353" scale="0.85"/>
    <instance position="-4.5 5.9 -28" rotation="85.5" scale="1.1"/>
    <scatter on="pinewood" count="1300" seed="4" scale="0.6 1.25" spacing="1.7"/>
    <scatter on="woods" count="200" seed="5" scale="0.7 1.3" spacing="3"/>
  </model>
  <model file="assets/models/oak.obj" radii="radii.dat">
    <instance position="21 2.06 9.5" rotation="201" scale="1.15"/>
    <instance position="-27 2.99 -6.5" rotation="153" scale="1.25"/>
    <instance position="-5 4.65 -18" rotation="55" scale="1.1"/>
    <instance position="35 4.6 -15" rotation="335" scale="1.3"/>
    <instance position="-38 4.08 15" rotation="202" scale="1.1"/>
    <instance position="-61 3.72 18" rotation="239" scale="1.2"/>
    <instance position="8 2.95 -11" rotation="128" scale="0.9"/>
    <scatter on="woods" count="330" seed="6" scale="0.8 1.35" spacing="3.4"/>
  </model>
  <model file="assets/models/maple.obj" radii="radii.dat">
    <instance position="21.5 5.18 -20" rotation="231.5" scale="1.25"/>
    <instance position="-21 5.81 -24" rotation="159" scale="1.3"/>
    <instance position="48 4.88 1" rotation="48" scale="1.2"/>
    <instance position="-54 5.26 17" rotation="306"/>
    <scatter on="woods" count="90" seed="7" scale="0.8 1.3" spacing="4"/>
    <scatter on="pinewood" count="40" seed="8" scale="0.8 1.1" height="0 45"/>
  </model>
  <model file="assets/models/cherry.obj" radii="radii.dat">
    <instance position="9.5 1.91 -2.5" rotation="219.5"/>
    <instance position="-26.5 2.1 13" rotation="183.5" scale="0.85"/>
    <instance position="6.5 5.3 -22" rotation="36.5" scale="1.05"/>
    <instance position="35 2.12 5" rotation="335" scale="0.9"/>
  </model>
  <model file="assets/models/bush.obj" radii="radii.dat">
    <scatter on="meadow" count="170" seed="9" scale="0.6 1.3" spacing="1.5"/>
  </model>
  <model file="assets/models/tuft.obj" radii="radii.dat">
    <scatter on="meadow" count="5000" seed="10" scale="0.6 1.3"/>
  </model>
  <model file="assets/models/flowers.obj" radii="radii.dat">
    <scatter on="meadow" count="900" seed="11" scale="0.8 1.3"/>
  </model>

  <!-- Crags stand wherever the ground is steep. -->
  <model file="assets/models/crag.obj">
    <scatter on="ground" count="230" seed="1" slope="58 90" height="5 50" scale="1.7 3" spacing="3.3" offset="1.3"><clear from="14 -28.5" to="14 -46.5" radius="5.2"/></scatter>
    <scatter on="ground" count="120" seed="2" slope="48 90" height="1.5 5" scale="1.1 1.9" spacing="2.6" offset="0.5"><clear from="14 -28.5" to="14 -46.5" radius="5.2"/></scatter>
  </model>
  <model file="assets/models/boulder.obj">
    <instance position="27 0 41" rotation="189" scale="2.42"/>
    <instance position="24.6 0 43.5" rotation="76.2" scale="1.21"/>
    <instance position="30 0 47" rotation="330" scale="1.54"/>
    <instance position="52 0 53" rotation="284" scale="3.74"/>
    <instance position="57 0 51" rotation="159" scale="1.76"/>
    <instance position="-30 0 40" rotation="30" scale="2.2"/>
    <instance position="-27.6 0 42.4" rotation="142.8" scale="1.1"/>
    <instance position="-38 0 49" rotation="14" scale="2.86"/>
    <instance position="-13 0 24.5" rotation="109" scale="0.99"/>
    <instance position="-14.6 0 25.2" rotation="33.8" scale="0.61"/>
    <instance position="10 0 23.5" rotation="110" scale="1.1"/>
    <instance position="11.6 0 24.4" rotation="185.2" scale="0.66"/>
    <instance position="-72 0 46" rotation="216" scale="3.3"/>
    <instance position="66 0 40" rotation="222" scale="2.64"/>
    <instance position="13.54 1.01 -2.13" rotation="183.51" scale="0.57"/>
    <instance position="19.74 3.31 -31.27" rotation="284.63" scale="1.15"/>
    <instance position="15.73 1.67 -11.16" rotation="153.59" scale="0.45"/>
    <instance position="9.98 2.71 -17.79" rotation="323.34" scale="0.55"/>
    <instance position="13.57 0.38 12.94" rotation="353.8" scale="0.49"/>
    <instance position="11.15 2.93 -22.92" rotation="257.58" scale="0.61"/>
    <instance position="13.59 1.08 -3.65" rotation="57.07" scale="0.41"/>
    <instance position="17.53 1.29 0.23" rotation="19.49" scale="0.39"/>
    <instance position="17.3 1.05 -0.29" rotation="335.53" scale="0.35"/>
    <instance position="17.78 0.76 10.19" rotation="125.8" scale="0.62"/>
    <instance position="12.47 1.67 -9.17" rotation="319.13" scale="0.59"/>
    <instance position="17.33 1.16 -4.21" rotation="10.62" scale="0.69"/>
    <instance position="14.78 2.68 -19.2" rotation="206.11" scale="0.4"/>
    <instance position="14.65 2.72 -16.92" rotation="35.91" scale="0.39"/>
    <instance position="12.15 1.92 -9.21" rotation="315.31" scale="0.56"/>
    <instance position="17.13 2.69 -26.42" rotation="327.13" scale="0.95"/>
    <instance position="10.66 3.17 -22.04" rotation="330.43" scale="0.93"/>
    <instance position="14.51 2.51 -16.65" rotation="58.25" scale="0.38"/>
    <instance position="16.11 2.75 -25.73" rotation="24.23" scale="1.27"/>
    <instance position="12.75 0.72 5.96" rotation="134.72" scale="0.57"/>
    <instance position="12.87 0.91 10.57" rotation="157.48" scale="0.43"/>
    <instance position="8.95 2.72 -31.63" rotation="254.92" scale="0.68"/>
    <instance position="17.2 1.22 -5.48" rotation="264.99" scale="0.37"/>
    <instance position="12.05 2.57 -24.98" rotation="86.63" scale="1.37"/>
    <instance position="12.83 0.7 8.12" rotation="314.32" scale="0.37"/>
    <instance position="11.34 2.08 -11.1" rotation="158.64" scale="0.35"/>
    <instance position="17.7 0.36 12.57" rotation="323.45" scale="0.37"/>
    <instance position="15.13 1.76 -12.39" rotation="52.04" scale="0.55"/>
    <instance position="13.22 1.29 -2.14" rotation="182.72" scale="0.58"/>
    <instance position="17.69 1.05 8.33" rotation="331.34" scale="0.51"/>
    <scatter on="meadow" count="45" seed="3" scale="0.25 0.8"/>
  </model>
</level>
