"""Turns values into jobs, and runs them on threads or on an executor."""
