"""Quantities with a physical unit. A fit holds bare numbers, so it could only drop the unit."""

from typing import Any


def without_unit(values: Any, name: str) -> Any:
    """Return the values if they are pure numbers, or raise TypeError."""
    for attribute in ("unit", "units"):
        # Mere text, such as a netCDF attribute, describes numbers and converts nothing.
        unit = getattr(values, attribute, None)
        if unit is None or not type(unit).__name__.endswith(("Unit", "Quantity")):
            continue
        if str(unit) not in ("", "dimensionless"):
            raise TypeError(
                f"{name} has a physical unit ({unit}), which a fit cannot keep; convert all that "
                f'must match to one unit and strip it: q.to("{unit}").value in astropy, '
                f'q.to("{unit}").magnitude in pint'
            )
        return getattr(values, "magnitude", values)
    return values
