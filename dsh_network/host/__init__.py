"""Hosts: the client, the agent tools, stored settings and the surfaces built on them."""
