package quern;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The worker, its modules and their libraries, as an archive for executors that have none. */
final class Bundle {
  /** The folder that Spark unpacks it into. */
  static final String NAME = "quern-programs";

  private static final Pattern LIBRARY = Pattern.compile("\t(\\S+) => (/.*) \\(0x");

  private Bundle() {}

  /** Makes it in `scratch`, and gives its URI for Spark. */
  static String make(Path worker, Path certificates, Path scratch)
      throws IOException, InterruptedException {
    Path tree = scratch.resolve("bundle");
    Path lib = Files.createDirectories(tree.resolve("lib"));
    List<Path> programs = new ArrayList<>(List.of(worker));
    try (DirectoryStream<Path> modules =
             Files.newDirectoryStream(worker.getParent(), "quern-*.so")) {
      modules.forEach(programs::add);
    }
    for (Path program : programs) {
      Files.createSymbolicLink(tree.resolve(program.getFileName()), program);
    }
    Files.createSymbolicLink(tree.resolve("quern-cacert.pem"), certificates.toAbsolutePath());
    Map<String, Path> libraries = librariesOf(programs);
    Path system = libraries.get("libc.so.6").getParent(); // The C library is each machine's own.
    for (Map.Entry<String, Path> library : libraries.entrySet()) {
      if (library.getValue().getParent().equals(system))
        continue;
      Files.createSymbolicLink(lib.resolve(library.getKey()), library.getValue());
    }
    Path archive = scratch.resolve(NAME + ".tar");
    List<String> tar =
        new ArrayList<>(List.of("tar", "-chf", archive.toString(), "-C", tree.toString()));
    tar.addAll(List.of(tree.toFile().list())); // Spark refuses an entry for ".".
    outputOf(tar);
    return archive.toUri() + "#" + NAME;
  }

  private static Map<String, Path> librariesOf(List<Path> programs)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("ldd"));
    programs.forEach(program -> command.add(program.toString()));
    Map<String, Path> libraries = new TreeMap<>();
    for (Matcher line = LIBRARY.matcher(outputOf(command)); line.find();) {
      libraries.put(line.group(1), Path.of(line.group(2)));
    }
    return libraries;
  }

  private static String outputOf(List<String> command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0)
      throw new IOException(command.get(0) + " failed: " + output);
    return output;
  }
}
