"""The paper's data sets and experiments. `datasets` imports without any extra."""
