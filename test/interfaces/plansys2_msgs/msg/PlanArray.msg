Plan[] plan_array
