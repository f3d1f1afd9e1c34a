"""From whatever the user holds to the rows, axes, labels and options that the core takes."""
