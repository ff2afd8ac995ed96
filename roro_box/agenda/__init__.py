"""Timers, alarms, reminders and lists."""
