# A change to static facts that not everyone has seen. It is a feature, for as long as it is true.

string name               # of its feature; starts with "news:"
string sentence
string[] held_before      # facts and values of before the change: (= (effort hall lab) 3)
string[] not_held_before  # facts that the change has added
