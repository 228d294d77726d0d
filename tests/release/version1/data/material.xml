<?xml version="1.0"?>
<matlist>
  <material name="default" two_sided="true"/>
  <material name="grass" color="#4c8a3c" cast_shadows="false"/>
  <material name="checks" filter="nearest" roughness="0.5" texture_velocity="0.25 0"/>
  <material name="sign" lit="false" animation="blink" collide="false"/>
  <material name="glass" color="0.2 0.5 1" opacity="0.4" water_surface="true"/>
  <material name="stripes">
    <uniform name="count" value="4" type="float"/>
  </material>
  <material name="old" shader="fixed_function">
    <uniform name="tint" value="1, 0.5, 0.1" type="float3"/>
  </material>
</matlist>
