from argparse import ArgumentParser, Namespace

from annotation.accounts.links import DEFAULT_HOST, DEFAULT_PORT, link_to, remember_address
from annotation.accounts.models import User
from annotation.cli import console, serving
from annotation.cli.demo import set_up_demo


class Command(console.Command):
    help = "Run the web server, both workers and the predictor"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add synthetic projects and print sign-ins")
        parser.add_argument("--host", default=DEFAULT_HOST)
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)
        parser.add_argument("--no-workers", action="store_true", help="the web server alone")

    def run(self, options: Namespace) -> None:
        serving.named_predictor()  # a bad address is an error before anything is promised
        with serving.listen(options.host, options.port) as listener:
            remember_address(serving.address_of(listener))
            passwords = set_up_demo() if options.demo else {}
            lines = [f"marubatsu is at {link_to('/')}"]
            lines += [
                f"  sign in as {name} with the password {password}" for name, password in passwords.items()
            ]
            if not User.objects.exists():
                lines.append("  No one can sign in yet. Run: marubatsu user add NAME --admin")
            self.stdout.write("\n".join([*lines, "Ctrl-C stops it."]))
            self.stdout.flush()
            serving.supervise(listener, options.host, alone=options.no_workers)
