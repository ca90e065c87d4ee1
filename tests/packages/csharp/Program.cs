// Tally's worker, and its clients. Each command prints what it saw as lines of JSON.
#nullable enable
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using Lockstep.Netcode;

static class Program
{
    static int Main(string[] args)
    {
        if (Worker.IsRequested) return Worker.Run(Tally.Game);
        switch (args[0])
        {
            case "play": Play(int.Parse(args[1]), args[2], args[3]); break;
            case "watch": Watch(File.ReadAllBytes(args[1])); break;
            case "native": PlayNative(args[1]); break;
            case "mistakes": Mistakes.Make(args[1], File.ReadAllBytes(args[2])); break;
            default: return WorkUnasked();
        }
        return Tally.Alive;
    }

    static int WorkUnasked()
    {
        try
        {
            return Worker.Run(Tally.Game);
        }
        catch (DllNotFoundException thrown)
        {
            Console.Error.WriteLine(thrown.Message);
            return 3;
        }
    }

    static void Play(int rollbackFrames, params string[] tickets)
    {
        Player[] players = tickets.Select(ticket => new Player(ticket, rollbackFrames)).ToArray();
        while (players[0].Update() | players[1].Update())
            Thread.Sleep(4);
        foreach (Player player in players)
        {
            Console.WriteLine(player.Describe());
            player.Dispose();
        }
    }

    static void Watch(byte[] file)
    {
        int frames = 0, cues = 0;
        using var replay = new Replay<Tally>(Tally.Game, file, new ReplayOptions { OnFrame = _ => frames++, OnCue = _ => cues++ });
        replay.Advance(1);
        replay.Step();
        int reached = replay.Status.Frame;
        replay.Seek(200);
        replay.Seek(-5);
        while (replay.Advance(0.1))
            GC.Collect();
        ReplayStatus status = replay.Status;
        Console.WriteLine(
            $"{{\"reached\":{reached},\"frames\":{frames},\"cues\":{cues},\"last\":{status.LastFrame},\"room\":\"{status.Room}\"," +
            $"\"diverged\":{status.DivergedFrame},\"checksum\":\"{status.Checksum:x16}\",\"match\":{replay.Match.Describe()}}}");
    }

    [DllImport("coins.so")]
    static extern IntPtr ls_game_entry();

    static void PlayNative(string server)
    {
        using var client = new Client(ls_game_entry(), new ClientOptions { Server = server, Name = "李雷" });
        while (client.Update(1) < ClientState.Ended)
            Thread.Sleep(4);
        Console.WriteLine($"{{\"checksum\":\"{client.Status.Checksum:x16}\",\"match\":{client.NativeMatch}}}");
    }
}
