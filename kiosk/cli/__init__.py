"""The command line: the only place that builds real clocks, printers and ledgers."""
