"""What is drawn over the picture, with Dear ImGui."""
