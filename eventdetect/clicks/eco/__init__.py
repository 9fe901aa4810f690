"""Retrospective detection: Angajala and Madria, "ECO: Event Detection from Click-through Data via Query Clustering".

`pipeline` runs the steps for one month, and `months` joins the months' findings into events.
"""
