PlanItem[] items
