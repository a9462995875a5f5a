version 1.0

workflow count {
  input {
    File words = "gs://data/words.txt"
  }
  call sort_words { input: words = words }
  call count_words { input: sorted = sort_words.sorted }
  output {
    File counts = count_words.counts
    Array[String] lines = read_lines(count_words.counts)
  }
}

task sort_words {
  input {
    File words
  }
  command <<<
    sort '~{words}' > sorted.txt
  >>>
  output {
    File sorted = "sorted.txt"
  }
  runtime {
    docker: "debian:stable-slim"
  }
}

task count_words {
  input {
    File sorted
  }
  command <<<
    uniq -c '~{sorted}' | sort -rn | awk '{ print $2, $1 }' > counts.txt
  >>>
  output {
    File counts = "counts.txt"
  }
  runtime {
    docker: "debian:stable-slim"
    disks: "local-disk 20 HDD"
  }
}
