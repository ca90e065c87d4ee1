// Plays one match of the example game through the C# binding, with two clients: one runs the game
// ported to C#, and one the native library. Prints a JSON line for each.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Lockstep;

sealed class Coins : IMatch
{
    const int Random = 0, CoinX = 1, CoinY = 2, BestScore = 3;
    const int Present = 0, X = 1, Y = 2, Score = 3;
    const uint Grid = 256;

    readonly uint[] words = new uint[4 + 4 * 128];

    public Coins(Setup setup)
    {
        words[Random] = (uint)(setup.Seed ^ setup.Seed >> 32);
        MoveCoin();
    }

    public void Cheat() => words[4 + Score] += 50;

    uint RandomCell()
    {
        words[Random] = words[Random] * 1664525 + 1013904223;
        return (words[Random] >> 16) % Grid;
    }

    void MoveCoin()
    {
        words[CoinX] = RandomCell();
        words[CoinY] = RandomCell();
    }

    public void Step(Frame frame)
    {
        foreach (Event e in frame.Events.Where(each => each.Kind <= EventKind.Leave))
            words[4 + 4 * e.Seat + Present] = e.Kind == EventKind.Join ? 1u : 0u;
        for (int seat = 0, p = 4; seat < frame.Inputs.Length; seat++, p += 4)
        {
            uint input = frame.Inputs[seat];
            if (words[p + Present] == 0)
                continue;
            words[p + X] = (words[p + X] + (input & 1) - (input >> 2 & 1)) % Grid;
            words[p + Y] = (words[p + Y] + (input >> 1 & 1) - (input >> 3 & 1)) % Grid;
            if (Math.Abs((int)(words[p + X] - words[CoinX])) +
                Math.Abs((int)(words[p + Y] - words[CoinY])) > 8)
                continue;
            words[BestScore] = Math.Max(words[BestScore], ++words[p + Score]);
            MoveCoin();
        }
    }

    public byte[] Save() => words.SelectMany(BitConverter.GetBytes).ToArray();

    public bool Load(byte[] snapshot)
    {
        if (snapshot.Length != 4 * words.Length)
            return false;
        Buffer.BlockCopy(snapshot, 0, words, 0, snapshot.Length);
        return true;
    }
}

static class Play
{
    [DllImport("coins.so")]
    static extern IntPtr ls_game_entry();

    static void Expect<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T failure)
        {
            Console.Error.WriteLine(failure.Message);
            return;
        }
        throw new Exception("no " + typeof(T).Name + " was thrown");
    }

    static void Main(string[] args)
    {
        var game = new Game { Name = "coins", Rules = 1, Create = setup => new Coins(setup) };
        Expect<ArgumentException>(
            () => new Client(new Config { Game = new Game { Name = "void" }, Server = args[0] }));

        string heard = "";
        Action<Frame> listen = frame =>
        {
            foreach (Event e in frame.Events)
                heard += Encoding.UTF8.GetString(e.Data) + ";";
            if (frame.Number == 5)
                throw new IOException("from a callback");
        };
        var managed = new Client(new Config { Game = game, Server = args[0], Name = "李雷" });
        var native = new Client(
            new Config { NativeGame = ls_game_entry(), Server = args[0], OnFrame = listen });

        bool spoke = false, cheated = false;
        int rethrown = 0;
        while (managed.Update(1) < State.Ended | native.Status.State < State.Ended)
        {
            try { native.Update(2); }
            catch (IOException) { rethrown++; }
            spoke = spoke || managed.Command(Encoding.UTF8.GetBytes("hello"));
            if (!cheated && managed.Status.Frame >= 10)
            {
                ((Coins)managed.Match).Cheat();
                cheated = true;
            }
            GC.Collect(0);
            Thread.Sleep(4);
        }

        foreach (Client client in new[] { managed, native })
        {
            Status s = client.Status;
            Console.WriteLine($"{{\"state\":\"{s.State}\",\"room\":\"{s.Room}\",\"frame\":{s.Frame}," +
                $"\"checksum\":\"{s.Checksum:x16}\",\"desyncs\":{s.Desyncs},\"heard\":\"{heard}\"," +
                $"\"rethrown\":{rethrown},\"posed\":\"{client.Pose != null}\"}}");
            client.Dispose();
            Expect<ObjectDisposedException>(() => client.Update(0));
        }
    }
}
