"""A printer in software, behind the dummy driver, previews and the tests."""
