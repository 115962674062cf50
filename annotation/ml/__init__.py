"""What every network shares. It runs in a child process and reads only files."""
