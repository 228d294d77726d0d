"""From a model's materials and material.xml to scene materials."""
