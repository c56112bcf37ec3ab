# The values of `error_code` in every response and result. `message` has the cause in words.

uint16 NONE=0

# The same request will fail again.
uint16 BAD_REQUEST=1
uint16 NO_PLAN=2        # it is proven that none exists
uint16 TIME_LIMIT=3     # a plan may exist
uint16 MEMORY_LIMIT=4   # a plan may exist

# The same request may succeed later.
uint16 BUSY=10          # a queue is full, or something changed during the request
uint16 INACTIVE=11
uint16 CANCELLED=12     # by its client, by a shutdown, or because its person was forgotten
uint16 STORAGE=13       # the store or the journal cannot be written
uint16 SCENARIO=14      # its files do not load, or differ from the client's
uint16 FAILED=15        # for any other cause, such as a worker that died
