"""An exception for each kind of error. No message holds a secret."""


class Error(Exception):
    """What every exception of hashgrove derives from."""


class InputError(Error, ValueError):
    """A key, an option or an array is wrong, or a file cannot be read or written."""


class InvalidError(Error):
    """A signature or a proof was checked, and is not valid."""


class DeviceError(Error, RuntimeError):
    """A device is missing, failed, or gave a wrong answer."""


class KeySpentError(Error):
    """A key has too few signatures left."""


class ForkError(Error, RuntimeError):
    """An engine or a stateful key was opened before `fork`, and is used in the child."""
