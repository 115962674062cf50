"""Pages, API and commands: each loads, authorises and calls one service."""
