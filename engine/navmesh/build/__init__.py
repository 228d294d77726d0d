"""From a level's collision geometry to the floor that an agent can walk on. `pipeline` lists the steps."""
