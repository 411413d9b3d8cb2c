"""Hosts: the client, the agent tools, stored settings and the surfaces built on them."""

import os

# For DSH_NETWORK_CLI, which the Node plugin of the same name runs with Node.
LAUNCHER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "launcher.cjs")
