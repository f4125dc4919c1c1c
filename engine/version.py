"""The version of Centari, which the build reads from here."""

VERSION = "0.3.0"
