"""What an artist puts in a model besides faces: lamps, cameras, markers, clips and naming conventions."""
