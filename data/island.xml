<level version="1">
  <camera eye="0 4 12" target="0 0 0"/>
  <model file="assets/models/sea.obj"/>
</level>
