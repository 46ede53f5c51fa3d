"""What flows through Ogive: plates of wells, with their units, roles, factors and blanks."""
