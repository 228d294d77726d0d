from engine.core.folders import base_name, folded

__all__ = ["base_name", "folded"]
