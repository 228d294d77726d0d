"""What is drawn over the picture: the outline, markers, the gizmo, messages and dialogs."""
