import click


@click.group()
def command() -> None:
    """Export, trust and rotate signing keys."""


@command.command()
@click.option("--to", metavar="DIR", help="Write this key and every retired one to a folder, for `verify --key DIR`.")
def export(to: str | None) -> None:
    """Print the public key that this machine signs with."""
    from pathlib import Path

    from harness.evidence import keys

    for line in keys.export(Path(to).expanduser()) if to else [keys.load_signer().public]:
        click.echo(line)


@command.command("list")
def list_keys() -> None:
    """List the public keys that this machine trusts."""
    from harness.evidence.keys import keyring

    for key, role in sorted(keyring().items(), key=lambda each: each[1] != "signing"):
        click.echo(f"{key}  {role}")


@command.command()
@click.argument("key")
def trust(key: str) -> None:
    """Trust a public KEY: hex, a file, or a folder of .pub files."""
    from harness.evidence import keys

    for each in sorted(keys.trust(key)):
        click.echo(f"Trusted {each}")


@command.command()
@click.argument("key")
def distrust(key: str) -> None:
    """Stop trusting KEY. What it signed no longer verifies here."""
    from harness.evidence import keys

    click.echo(f"No longer trusted: {keys.distrust(key)}")


@command.command()
def rotate() -> None:
    """Sign with a new key. What the old one signed still verifies."""
    from harness.evidence import keys

    click.echo(f"New runs are signed by {keys.rotate().public}")
