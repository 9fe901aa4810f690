"""The parts that the collecting jobs share: what is still to fetch, fetching it, and judging each slot."""
