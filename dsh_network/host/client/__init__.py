"""The Python clients. `methods` holds the logic, `base` drives it, and the rest carries jobs to a port."""
