# Does once what each start of Cromwell would repeat: create its tables, and parse its classes.
set -eu
java=$1/bin/java
files=$1/share/cromwell
jar=$files/cromwell.jar
cd "$(mktemp -d)"

# These would hide the fake's trust stores, which must follow an archived jar on the class path.
zip -qd "$jar" 'com/google/api/client/googleapis/google.*'
# The JVM compares this time with the archive's, and an image keeps only whole seconds.
touch -d 2020-01-01 "$jar"

# A workflow on the local backend, which needs no network.
cat > trial.wdl <<'END'
version 1.0
workflow trial { scatter (index in range(1)) { call run { input: text = "a" } } }
task run { input { String text } command <<< echo ~{text} > out >>> output { File out = "out" } }
END
"$java" -XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=classes \
    -Ddatabase.db.url="jdbc:hsqldb:file:database;shutdown=true;hsqldb.tx=mvcc" \
    -Dsystem.job-rate-control.per=1s -jar "$jar" run trial.wdl > trial.log \
    || { cat trial.log; exit 1; }
cp database.script database.properties "$files"

# And the packages that only a server with the Batch backend loads.
unzip -Z1 "$jar" | grep -E "^($(tr '\n' '|' <<'END'
akka/http
akka/stream
com/google/api/client
com/google/api/gax
com/google/api/services/storage
com/google/auth
com/google/cloud/batch/v1
com/google/cloud/storage
com/google/common
com/google/protobuf
cromwell
io/grpc/internal
io/grpc/netty
END
)spray)/.*\.class$" | sed 's/\.class$//' >> classes
"$java" -Xshare:dump -XX:+UseSerialGC -XX:SharedClassListFile=classes \
    -XX:SharedArchiveFile="$files/classes.jsa" -cp "$jar" > dump.log || { tail dump.log; exit 1; }
rm "$files/womtool.jar"
