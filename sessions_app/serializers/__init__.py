"""The JSON that the API, the commands and the exports give. These types are also the OpenAPI schema.

Commands must start quickly, so nothing here loads ninja.
"""
