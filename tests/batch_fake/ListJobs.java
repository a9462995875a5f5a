import java.net.URI;
import java.security.KeyStore;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Calls Batch with the JVM's trust store, and with those that google-api-client would load. */
public class ListJobs {
    static final String JOBS = "https://batch.googleapis.com/v1/projects/demo/locations/-/jobs";

    public static void main(String[] arguments) throws Exception {
        System.out.println("default=" + status(SSLContext.getDefault()));
        System.out.println("PKCS12=" + status(trusting("PKCS12", "google.p12")));
        System.out.println("JKS=" + status(trusting("JKS", "google.jks")));
    }

    static SSLContext trusting(String type, String name) throws Exception {
        var store = KeyStore.getInstance(type);
        var file = ListJobs.class.getResourceAsStream("/com/google/api/client/googleapis/" + name);
        store.load(file, "notasecret".toCharArray());
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        var context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    static int status(SSLContext context) throws Exception {
        var call = (HttpsURLConnection) URI.create(JOBS).toURL().openConnection();
        call.setSSLSocketFactory(context.getSocketFactory());
        call.setRequestProperty("Authorization", "Bearer " + System.getenv("MOUNTPROOF_BATCH_TOKEN"));
        return call.getResponseCode();
    }
}
