"""`dsh-network dsh-plugin`: write the plugin's folder and print its path."""

import argparse
from pathlib import Path

from dsh_network.host.dsh.folder import default_folder, write_plugin


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="dsh-network dsh-plugin",
        description="Write the DeepSeek Harness plugin's folder and print its path.",
        epilog='Install it with: dsh plugin --profile web add "$(dsh-network dsh-plugin)"',
    )
    parser.add_argument("--dir", type=Path, metavar="FOLDER", help="write it here, not in the user's data folder")
    folder = (parser.parse_args(argv).dir or default_folder()).absolute()
    write_plugin(folder)
    print(folder)
    return 0
