"""Every route of the float64 path, at its real sizes, against answers that owe it nothing."""
