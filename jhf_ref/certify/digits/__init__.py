"""The proposals for `jhf_ref.trusted.digits`, its precisions, and its refusals in words."""
