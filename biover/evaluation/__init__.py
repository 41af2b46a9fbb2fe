"""Measuring a system on a trial list, calibrating it on one, and simulating the probes for one."""
