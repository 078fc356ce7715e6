"""The machinery under the page. It knows no section, figure or loss: app/page.py hands it a `Page`."""
