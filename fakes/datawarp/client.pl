# client.py for where there is Perl, which starts in a quarter of Python's time. It loads no module.
my ($home, $program, @arguments) = @ARGV;
my ($READ_LIMIT, $O_PATH, $AF_UNIX, $SOCK_STREAM) = (4 * 2**20 + 1, 010000000, 1, 1);
my $FILE_FLAG = '-j|--job|--nidlistfile|--nodehostnamefile|--jobexecutionnodefile(?:nids)?';
$SIG{PIPE} = 'IGNORE';
undef $/;

sub fail {
    print STDERR "$program: $_[0]\n";
    exit 1;
}

my (%paths, @files);
for my $index (0 .. $#arguments) {
    if ($arguments[$index] =~ /\A($FILE_FLAG)(?:=(.*))?\z/s) {
        $paths{$1} = length $2 ? $2 : $arguments[$index + 1];
    } elsif ($arguments[$index] =~ /\A-j(.*)/s) {
        $paths{-j} = $1;
    }
}
for my $path (values %paths) {
    # The fake reports an unreadable file, if this function needs it.
    open(my $file, '<', $path) or next;
    defined read($file, my $content, $READ_LIMIT) or next;
    push @files, $path, $content;
}

open(my $secret, '<', "$home/secret") or fail("$home/secret: $!");
sysopen(my $folder, $home, $O_PATH) or fail("$home: $!");
socket(my $fake, $AF_UNIX, $SOCK_STREAM, 0) or fail($!);
connect($fake, pack 'S Z*', $AF_UNIX, '/proc/self/fd/' . fileno($folder) . '/socket') or fail($!);
my $request = pack '(N/a*)*', scalar <$secret>, $program, scalar @arguments, @arguments, @files;
syswrite($fake, pack 'N/a*', $request) or fail($!);

my $reply = <$fake> or fail('the fake DataWarp closed the connection');
my ($status, $output, $errors, @written) = unpack 'x4 (N/a*)*', $reply;
if (@written) {
    my $file;
    open($file, '>', $written[0]) && print($file $written[1]) && close($file)
        or fail("$written[0]: $!");
}
print STDOUT $output;
print STDERR $errors;
kill -$status, $$ if $status < 0;
exit $status;
