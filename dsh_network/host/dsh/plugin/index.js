// Written by `dsh-network dsh-plugin`. Run that again if the Python environment moves.
import { plugin } from $shim;

export const { name, inject, apply } = plugin($python);
