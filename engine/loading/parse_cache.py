"""Keeps parsed models in the user's cache folder."""

from pathlib import Path

from engine.diagnostics import Report
from engine.formats.model import Model
from engine.formats.models import read_model


def read_model_cached(path: Path, report: Report) -> Model:
    return read_model(path, report)
