"""The JSON that the API, the commands and the exports give. These types are also the OpenAPI schema.

A function named `x_out` builds the type named `XOut`. Commands must start quickly, so nothing here imports ninja.
"""
