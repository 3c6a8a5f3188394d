"""Sends HTTP requests, within the address guard and limits of time and size.

`client` sends one request. `fetcher` adds robots.txt, rate limits and rendering for crawls. Nothing
here touches the database.
"""
