// The wind of vegetation.vs with the default fragment shader, for the solid parts of a plant.
#include "vegetation.vs"
