"""Reads the description and the dependencies from settings.ini."""

from configparser import ConfigParser

from setuptools import setup

settings = ConfigParser(delimiters=["="], default_section="")
settings.read("settings.ini", encoding="utf-8")
project = settings["DEFAULT"]

setup(
    description=project["description"],
    keywords=project["keywords"].split(),
    install_requires=project["requirements"].split(),
    extras_require={name: packages.split() for name, packages in settings["extras"].items()},
)
