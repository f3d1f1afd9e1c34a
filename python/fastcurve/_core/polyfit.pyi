from .._input.arrays import Array, Floats

def polyfit(
    x: Array, y: Array, w: Array | None, degree: int, cov: bool, /
) -> tuple[Floats, Floats, Floats]: ...
