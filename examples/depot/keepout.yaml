# The forklift's lane, on the map of ../floor.
image: keepout.pgm
resolution: 0.5
origin: [15.0, 4.5, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
