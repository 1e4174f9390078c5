"""Follow jobs as they change."""
