"""What curves and fits can do, and a file for each kind of fit."""
