"""A texture animation that the program pauses and restarts."""

import numpy as np

from engine import TEXTURED, Animation, Camera, Material, Mesh, Renderer, Scene

LIGHTS = {"green": (0, 255, 0), "amber": (255, 190, 0), "red": (255, 0, 0)}

frames = [np.full((4, 4, 3), color, np.uint8) for color in LIGHTS.values()]
signal = Material(TEXTURED, animation=Animation(frames, delays=[3000, 1000, 4000]))
scene = Scene(background=(0, 0, 0))
scene.add(Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)]), signal)

signal.playback.pause(at=3.5)
signal.playback.restart(at=20)

with Renderer.headless(64, 64) as renderer:
    for time in (0, 3.2, 15, 20, 25):
        renderer.render(scene, Camera(eye=(0, 0, 2), target=(0, 0, 0)), time)
        seen = tuple(renderer.read()[32, 32, :3])
        print(f"{time} s:", next(name for name, color in LIGHTS.items() if color == seen))
